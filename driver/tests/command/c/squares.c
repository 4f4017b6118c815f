#define PART_OF_SQUARES
#include "squares.h"

PUBLIC Int64 squares_secret(void) { return secret(); }
