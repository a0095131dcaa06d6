/* Which predefined operations MPI defines on which predefined types (MPI 4.1, section 6.9.2), and
 * the kernels' element for each. Sizes come from the host, since Fortran's are its compiler's. */
#include "base/arithmetic.h"
#include "datatype/analysis.h"

#define BIT(operation) (1U << OPERATION_##operation)

enum {
    ORDERING = BIT(MIN) | BIT(MAX),
    ARITHMETIC = BIT(SUM) | BIT(PROD),
    LOGIC = BIT(LAND) | BIT(LOR) | BIT(LXOR),
    BITWISE = BIT(BAND) | BIT(BOR) | BIT(BXOR),
    LOCATING = BIT(MINLOC) | BIT(MAXLOC)
};

/* The types of a family allow the same operations, and their size selects the kernels' element. */
enum family {
    NO_FAMILY,
    SIGNED,
    UNSIGNED,
    INTEGER, /* Fortran's, and MPI_AINT and its kin: no logical operations */
    LOGICAL,
    BYTES,
    REAL,
    LONG_REAL,
    /* bfloat16 */
    BRAIN_REAL,
    COMPLEX,
    LONG_COMPLEX,
    INTEGER_AND_INT,
    REAL_AND_INT,
    TWO_REALS,
    FAMILIES
};

static const struct {
    unsigned operations;
    struct {
        size_t size;
        enum element element;
    } members[5];
} families[FAMILIES] = {
#define SIGNED_MEMBERS                                                                 \
    {                                                                                  \
        {1, ELEMENT_INT8}, {2, ELEMENT_INT16}, {4, ELEMENT_INT32}, {8, ELEMENT_INT64}, \
        {                                                                              \
            16, ELEMENT_INT128                                                         \
        }                                                                              \
    }
    [SIGNED] = {ORDERING | ARITHMETIC | LOGIC | BITWISE, SIGNED_MEMBERS},
    [INTEGER] = {ORDERING | ARITHMETIC | BITWISE, SIGNED_MEMBERS},
    [LOGICAL] = {LOGIC, SIGNED_MEMBERS},
    [UNSIGNED] =
        {ORDERING | ARITHMETIC | LOGIC | BITWISE,
         {{1, ELEMENT_UINT8}, {2, ELEMENT_UINT16}, {4, ELEMENT_UINT32}, {8, ELEMENT_UINT64}}},
    [BYTES] = {BITWISE, {{1, ELEMENT_UINT8}}},
    [REAL] =
        {ORDERING | ARITHMETIC,
         {{2, ELEMENT_FLOAT16}, {4, ELEMENT_FLOAT}, {8, ELEMENT_DOUBLE}, {16, ELEMENT_FLOAT128}}},
    [LONG_REAL] = {ORDERING | ARITHMETIC, {{sizeof(long double), ELEMENT_LONG_DOUBLE}}},
    [BRAIN_REAL] = {ORDERING | ARITHMETIC, {{2, ELEMENT_BFLOAT16}}},
    [COMPLEX] = {ARITHMETIC,
                 {{8, ELEMENT_COMPLEX_FLOAT},
                  {16, ELEMENT_COMPLEX_DOUBLE},
                  {32, ELEMENT_COMPLEX_FLOAT128}}},
    [LONG_COMPLEX] = {ARITHMETIC, {{2 * sizeof(long double), ELEMENT_COMPLEX_LONG_DOUBLE}}},
    [INTEGER_AND_INT] = {LOCATING,
                         {{6, ELEMENT_SHORT_INT}, {8, ELEMENT_INT_INT}, {12, ELEMENT_LONG_INT}}},
    [REAL_AND_INT] = {LOCATING,
                      {{8, ELEMENT_FLOAT_INT},
                       {12, ELEMENT_DOUBLE_INT},
                       {sizeof(long double) + 4, ELEMENT_LONG_DOUBLE_INT}}},
    [TWO_REALS] = {LOCATING, {{8, ELEMENT_FLOAT_FLOAT}, {16, ELEMENT_DOUBLE_DOUBLE}}},
};

#define AMONG(handle, ...) \
    is_among(handle, (MPI_Datatype[]){__VA_ARGS__}, LENGTH(((MPI_Datatype[]){__VA_ARGS__})))

static bool is_among(MPI_Datatype handle, const MPI_Datatype *handles, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (handles[i] == handle)
            return true;
    return false;
}

/* Recognises the types that only some hosts of an ABI have. The mpi.h that choir is built with may
 * lack them, so they are found by symbol or by the value of their handle. */
static enum family optional_family(MPI_Datatype handle)
{
#if defined(MPI_ABI_VERSION)
    if (AMONG(handle, MPI_LOGICAL1, MPI_LOGICAL2, MPI_LOGICAL4, MPI_LOGICAL8))
        return LOGICAL;
    return handle == MPI_REAL2 ? REAL : NO_FAMILY;
#elif defined(OPEN_MPI)
    if (AMONG(handle, MPI_LOGICAL1, MPI_LOGICAL2, MPI_LOGICAL4, MPI_LOGICAL8))
        return LOGICAL;
    return AMONG(handle, host_global("ompi_mpi_short_float"), host_global("ompi_mpi_real2"))
               ? REAL
               : NO_FAMILY;
#elif defined(MPICH)
    const MPI_Datatype float16 = 0x4c000246;  /* MPIX_C_FLOAT16 */
    const MPI_Datatype bfloat16 = 0x4c00024c; /* MPIX_BFLOAT16, from MPICH 5 on */
    /* MPI_REAL2, MPI_INTEGER16 and the logical types below also exist from MPICH 5 on. */
    const MPI_Datatype real2 = 0x4c000226, integer16 = 0x4c001032;
    if (AMONG(handle, 0x4c000147, 0x4c000248, 0x4c000449, 0x4c00084a, 0x4c00104b))
        return LOGICAL; /* MPI_LOGICAL1 to MPI_LOGICAL16 */
    if (handle == integer16)
        return INTEGER;
    if (AMONG(handle, bfloat16, 0x4c000247)) /* and Intel's MPIX_C_BF16 */
        return BRAIN_REAL;
    return AMONG(handle, float16, real2) ? REAL : NO_FAMILY;
#else
    (void)handle;
    return NO_FAMILY;
#endif
}

static enum family named_family(MPI_Datatype h)
{
    if (AMONG(h, MPI_DOUBLE, MPI_FLOAT, MPI_REAL, MPI_DOUBLE_PRECISION, MPI_REAL4, MPI_REAL8,
              MPI_REAL16))
        return REAL;
    if (AMONG(h, MPI_INT, MPI_LONG, MPI_SHORT, MPI_LONG_LONG, MPI_SIGNED_CHAR, MPI_INT8_T,
              MPI_INT16_T, MPI_INT32_T, MPI_INT64_T))
        return SIGNED;
    if (AMONG(h, MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_UNSIGNED_SHORT, MPI_UNSIGNED_LONG_LONG,
              MPI_UNSIGNED_CHAR, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T))
        return UNSIGNED;
    if (AMONG(h, MPI_INTEGER, MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_AINT,
              MPI_OFFSET, MPI_COUNT))
        return INTEGER;
#ifdef MPI_INTEGER16
    if (h == MPI_INTEGER16)
        return INTEGER;
#endif
    if (AMONG(h, MPI_LOGICAL, MPI_C_BOOL, MPI_CXX_BOOL))
        return LOGICAL;
    if (AMONG(h, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_CXX_FLOAT_COMPLEX,
              MPI_CXX_DOUBLE_COMPLEX, MPI_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX8, MPI_COMPLEX16,
              MPI_COMPLEX32))
        return COMPLEX;
    if (AMONG(h, MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX))
        return LONG_COMPLEX;
    if (AMONG(h, MPI_2INT, MPI_SHORT_INT, MPI_LONG_INT, MPI_2INTEGER))
        return INTEGER_AND_INT;
    if (AMONG(h, MPI_FLOAT_INT, MPI_DOUBLE_INT, MPI_LONG_DOUBLE_INT))
        return REAL_AND_INT;
    if (AMONG(h, MPI_2REAL, MPI_2DOUBLE_PRECISION))
        return TWO_REALS;
    return h == MPI_LONG_DOUBLE ? LONG_REAL : h == MPI_BYTE ? BYTES : optional_family(h);
}

static enum family family_of(MPI_Datatype handle, size_t size)
{
    int counts[3];
    int combiner = MPI_COMBINER_NAMED;
    host.Type_get_envelope(handle, &counts[0], &counts[1], &counts[2], &combiner);
    if (combiner == MPI_COMBINER_NAMED)
        return named_family(handle);
    if (combiner == MPI_COMBINER_F90_INTEGER)
        return INTEGER;
    /* Two of Fortran's real kinds take 16 bytes. The one whose precision is at most that of C's
     * long double (18 digits on x86) is that type, and the other is binary128. */
    int precision_and_range[2] = {0};
    MPI_Aint address;
    MPI_Datatype child;
    host.Type_get_contents(handle, 2, 0, 0, precision_and_range, &address, &child);
    bool complex = combiner == MPI_COMBINER_F90_COMPLEX;
    if (size == (complex ? 32 : 16) && precision_and_range[0] <= __LDBL_DIG__)
        return complex ? LONG_COMPLEX : LONG_REAL;
    return complex ? COMPLEX : REAL;
}

void analyse_arithmetic(MPI_Datatype handle, struct datatype *type)
{
    enum family family = family_of(handle, type->size);
    for (size_t i = 0; i < LENGTH(families[family].members); i++)
        if (type->size && families[family].members[i].size == type->size) {
            type->operations = families[family].operations;
            type->element = families[family].members[i].element;
        }
}

void give_float16_arithmetic(struct datatype *type, enum element element)
{
    type->operations = families[REAL].operations;
    type->element = element;
}
