// Removing a folder that we made.
#pragma once

/// Removes the file, or the folder and all in it. Links are removed, never followed.
void scratch_remove(const char *path);
