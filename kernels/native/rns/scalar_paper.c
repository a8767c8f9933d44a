#define BACKEND rvmod_rns_scalar_paper
#define NAME "scalar-paper"
#define RVMOD_WORD_BITS 63
#define RVMOD_SUMS "textbook.h"
#include "scalar.h"
