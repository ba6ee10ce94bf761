/* Preloaded into a command and all that it starts, git included. It counts their changes to files,
 * and at change number TRIPWIRE_AT sends TRIPWIRE_SIGNAL to their process group.
 * The count is the length of the file TRIPWIRE_TALLY, where each change leaves its letter. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int is_due(char letter) {
    int tally = open(getenv("TRIPWIRE_TALLY"), O_WRONLY | O_APPEND | O_CLOEXEC);
    syscall(SYS_write, tally, &letter, 1);
    off_t count = lseek(tally, 0, SEEK_CUR);
    close(tally);
    return count == atol(getenv("TRIPWIRE_AT"));
}

static void trip(void) { kill(0, atoi(getenv("TRIPWIRE_SIGNAL"))); }

static int is_file(int descriptor) {
    struct stat found;
    return fstat(descriptor, &found) == 0 && S_ISREG(found.st_mode);
}

#define CHANGE(letter, name, parameters, ...) \
    int name parameters { \
        if (is_due(letter)) trip(); \
        return REAL(name)(__VA_ARGS__); \
    }

CHANGE('r', rename, (const char *from, const char *to), from, to)
CHANGE('l', link, (const char *from, const char *to), from, to)
CHANGE('u', unlink, (const char *path), path)
CHANGE('m', mkdir, (const char *path, mode_t mode), path, mode)
CHANGE('t', ftruncate64, (int descriptor, off64_t size), descriptor, size)

/* A write is cut in the middle. */
#define WRITE(letter, name, parameters, ...) \
    ssize_t name parameters { \
        if (!is_file(descriptor) || !is_due(letter)) return REAL(name)(__VA_ARGS__); \
        size -= size / 2; \
        ssize_t written = REAL(name)(__VA_ARGS__); \
        trip(); \
        return written; \
    }

WRITE('w', write, (int descriptor, const void *data, size_t size), descriptor, data, size)
WRITE('p', pwrite64, (int descriptor, const void *data, size_t size, off64_t at), descriptor, data, size, at)
