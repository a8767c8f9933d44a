#define BACKEND rvmod_rns_scalar_52
#define NAME "scalar-52"
#define RVMOD_WORD_BITS 52
#define RVMOD_SUMS "tuned/whole-rows.h"
#include "scalar.h"
