// The conditions that a measurement depends on. Nothing here names the machine or its user.
#pragma once

#include <sys/types.h>

#include "base/buffer.h"

/// Appends the processor's model, or nothing if it is unknown.
void host_append_cpu(struct buffer *out);
/// Appends such as "Linux 6.1.0 x86_64".
void host_append_system(struct buffer *out);
/// The cores that a process may use; 0 is this one.
int64_t host_core_count(pid_t pid);
/// `ru_maxrss`, whose unit differs between systems, in bytes.
int64_t host_resident_bytes(long maxrss);
