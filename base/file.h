/* Whole-file and directory chores. These block, so they belong to start-up or to a worker. */
#pragma once

#include <dirent.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

/* Appends a file's contents. -EFBIG if it is longer than `limit`. `directory` as in openat. */
int file_read(int directory, const char *path, size_t limit, struct buffer *contents);
/* Writes text to a file that exists, as one does in /proc and /sys. */
int file_put(int directory, const char *path, const char *text);
/* Makes or replaces a file that a user has named. */
int file_write_whole(const char *path, struct bytes text, struct error *error);
/* Makes or replaces a file for its owner alone. It is on disk, whole, or the old one is. */
int file_replace_durably(const char *path, struct bytes bytes, struct error *error);
/* Writes everything, waiting if it has to. */
int file_write_all(int fd, struct bytes bytes);
/* Makes `block` the `size` bytes at `offset`. -ENODATA if the file ends before them. */
int file_read_at(int fd, uint64_t offset, size_t size, struct buffer *block);
int file_write_at(int fd, uint64_t offset, struct bytes bytes);

/* As opendir, with `directory` as in openat. It follows no link at the end of `path`. */
DIR *file_open_directory(int directory, const char *path);
/* These two follow no link, and enter no other file system. */
int file_empty_directory(int directory);
int file_remove_tree(int directory, const char *name);
/* Makes a directory with `mode` and any that are missing above it. One that exists will do. */
int file_make_directories(const char *path, mode_t mode, struct error *error);
/* `path` from the root, with its links kept, for the caller to free. */
char *file_absolute(const char *path);
/* The path of `name` in the running program's own directory, for the caller to free. */
char *file_beside_program(const char *name);
/* Lets this process open as many files as its hard limit allows. */
void file_raise_limit(void);

/* As file_read, from a descriptor. */
int file_read_all(int fd, size_t limit, struct buffer *contents);
/* A file that a person wrote, with LF for line ends and no byte order mark, for the caller to free.
 */
int file_read_text(const char *path, size_t limit, char **text, struct error *error);
/*
 * Opens a task's stdin, or with O_WRONLY its output: that is made, with any directories that it
 * lacks, and only ever appended to. A relative `name` starts from `directory`.
 */
int file_open_for_task(const char *directory, const char *name, int flags, struct error *error);
