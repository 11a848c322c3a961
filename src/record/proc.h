// Reading /proc. Each function replaces `out`, and leaves the cause of a failure in errno.
#pragma once

#include <sys/types.h>

#include "base/array.h"
#include "base/buffer.h"

bool proc_read_path(const char *path, struct buffer *out);
/// Reads /proc/PID/task/TID/NAME.
bool proc_read(pid_t pid, pid_t tid, const char *name, struct buffer *out);
/// Reads the link /proc/PID/NAME.
bool proc_read_link(pid_t pid, const char *name, struct buffer *out);
bool proc_list_threads(pid_t pid, struct index_list *out);
/// The letter for the thread's state, as ps shows it; 'X' if there is no such thread.
char proc_thread_state(pid_t pid, pid_t tid, struct buffer *scratch);
