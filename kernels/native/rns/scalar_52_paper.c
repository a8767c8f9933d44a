#define BACKEND rvmod_rns_scalar_52_paper
#define NAME "scalar-52-paper"
#define RVMOD_WORD_BITS 52
#define RVMOD_SUMS "textbook.h"
#include "scalar.h"
