/* Xmodarith as a user's back end would have it, so that it gets the same kernel as the others. */
#include "words/instruction.h"
