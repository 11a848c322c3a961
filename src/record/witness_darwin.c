// macOS does not show which signals another process has pending.
#include "record/witness.h"

void witness_init(struct witness *witness)
{
    *witness = (struct witness){0};
}

void witness_deinit(struct witness *witness)
{
    (void)witness;
}

bool witness_shares(struct witness *witness, int number, pid_t program)
{
    (void)witness;
    (void)number;
    (void)program;
    return false;
}
