/* A region's mark is the hint `slti x0, rs1, IMMEDIATE`, with rs1 pointing to the region's name. */
#ifndef RVMOD_REGION_MARKS_H
#define RVMOD_REGION_MARKS_H

#define RVMOD_MARK_BEGIN 0x7b1
#define RVMOD_MARK_END 0x7b2

/* For decoders: every bit but those of rs1, and what they hold. */
#define RVMOD_MARK_MASK 0xfff07fffU
#define RVMOD_MARK_BEGIN_MATCH (RVMOD_MARK_BEGIN << 20 | 0x2013U)
#define RVMOD_MARK_END_MATCH (RVMOD_MARK_END << 20 | 0x2013U)

#endif
