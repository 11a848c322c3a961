// The compiler extensions that the project relies on, in one place.
#pragma once

/// Calls `function(&variable)` when the variable leaves its scope.
#define CLEANUP(function) __attribute__((cleanup(function)))
#define PRINTF_LIKE(format_index, first_argument)                                                  \
    __attribute__((format(printf, format_index, first_argument)))
#define MUST_USE __attribute__((warn_unused_result))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
/// -1, 0 or 1, for sorting in ascending order.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
