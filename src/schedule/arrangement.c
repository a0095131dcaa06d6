/* Lists the copies of a STEP_ARRANGE, and merges those of blocks that are adjacent in the
 * buffer. */
#include "schedule/arrangement.h"

bool arrangement_visit(const struct problem *problem, const struct step_record *record,
                       arrangement_visitor *visit, void *context)
{
    const struct layout *layout = problem->shape.layout;
    struct arrangement how = record->arrangement;
    enum buffer buffer = record->from.buffer == BUFFER_INPUT ? BUFFER_INPUT : BUFFER_OUTPUT;
    struct block pending = {0, 0};
    size_t packed_at = 0;
    for (int i = 0; i < layout->nodes; i++) {
        int node = how.in_level_order ? layout->node_in_order[i] : i;
        for (int position = layout->first[node]; position < layout->first[node + 1]; position++) {
            int rank = how.in_level_order ? layout->members[position] : position;
            struct block next = block_range(problem_block(problem, buffer, rank), how.range);
            if (next.bytes && next.offset != pending.offset + (ptrdiff_t)pending.bytes) {
                if (pending.bytes && !visit(context, pending, packed_at))
                    return false;
                packed_at += pending.bytes;
                pending = (struct block){next.offset, 0};
            }
            pending.bytes += next.bytes;
        }
    }
    return !pending.bytes || visit(context, pending, packed_at);
}
