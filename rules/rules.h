// Everything that Adjoin knows about libraries. It reads this file before the input.
#pragma once

#include <adjoin/adjoin.h>

#include "cmath.h"
#include "function_models.h"
#include "special_functions.h"
#include "vector_model.h"
