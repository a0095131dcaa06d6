#include "text/printable.h"

void make_printable(char *text)
{
    /* Not iscntrl(), which follows the program's locale. */
    for (unsigned char *byte = (unsigned char *)text; *byte; byte++)
        if (*byte < ' ' || *byte == 0x7f)
            *byte = '?';
        else if (byte[0] == 0xc2 && byte[1] >= 0x80 && byte[1] < 0xa0)
            byte[0] = byte[1] = '?';
}
