// Profiles that a front end keeps from one request to the next, until their files change.
#pragma once

#include "base/buffer.h"
#include "os/stamp.h"
#include "profile/profile.h"

/// A zeroed key is empty.
struct cache_key {
    struct buffer words; // What is read, and how.
    struct stamp stamp;  // Of the files among them.
    // A profile that is kept with one of these empty serves for any value of it.
    struct buffer parts;  // Which runs and tables are read.
    struct buffer window; // Which stretch of time.
};

/// A zeroed cache is empty.
struct profile_cache {
    ARRAY(struct cache_entry *) entries; // The one used last comes last.
};

void cache_key_add(struct cache_key *key, const char *word);
/// Call this before the file is read, so that a change during the reading counts.
void cache_key_add_file(struct cache_key *key, const char *path);
void cache_key_deinit(struct cache_key *key);

/// The profile, valid until the next cache_end_request, or NULL.
const struct profile *cache_find(struct profile_cache *cache, const struct cache_key *key);
/// Takes over `key` and `profile`, and leaves both zeroed.
const struct profile *cache_keep(struct profile_cache *cache, struct cache_key *key,
                                 struct profile *profile);
/// Releases all but the few profiles that were used last.
void cache_end_request(struct profile_cache *cache);
void cache_deinit(struct profile_cache *cache);
