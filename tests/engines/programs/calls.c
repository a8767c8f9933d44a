/* Uses the system as its first argument says. A check that fails prints its line and exits. */
#define _GNU_SOURCE /* NOLINT */
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include <rvmod/runtime.h>

static void check_at(int holds, int line)
{
    if (!holds) {
        printf("line %d, errno %d\n", line, errno);
        _exit(1);
    }
}
#define CHECK(holds) check_at(holds, __LINE__)

static void copy(FILE *from)
{
    CHECK(from != NULL);
    for (int byte = getc(from); byte != EOF; byte = getc(from))
        putchar(byte);
}

static void files(void)
{
    struct stat status;
    CHECK(stat("data/in.txt", &status) == 0 && status.st_size == 6);
    CHECK(fopen("absent.txt", "r") == NULL && errno == ENOENT);
    FILE *file = fopen("data/in.txt", "a+");
    CHECK(file != NULL && fputs("more\n", file) >= 0 && fseek(file, 1, SEEK_SET) == 0);
    copy(file);
    CHECK(fclose(file) == 0 && mkdir("made", 0777) == 0 && rename("data/in.txt", "made/out") == 0);
    CHECK(access("data/in.txt", R_OK) != 0 && remove("data/other") == 0 && chdir("made") == 0);
    const char *mapped = mmap(NULL, 11, PROT_READ, MAP_PRIVATE, open("out", O_RDONLY), 0);
    CHECK(mapped != MAP_FAILED && strcmp(mapped, "hello\nmore\n") == 0);
    DIR *folder = opendir("..");
    CHECK(folder != NULL);
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder))
        printf("%s ", entry->d_name);
}

static int64_t nanoseconds(clockid_t clock)
{
    struct timespec now;
    CHECK(clock_gettime(clock, &now) == 0);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void clocks(void)
{
    const int64_t start = nanoseconds(CLOCK_MONOTONIC);
    const uint64_t first = rvmod_cycles();
    for (volatile int i = 0; i < 3000; i++) {
    }
    const uint64_t cycles = rvmod_cycles() - first;
    printf("%ld %lu", nanoseconds(CLOCK_MONOTONIC) - start, cycles);
    struct timeval now;
    CHECK(sleep(3) == 0 && gettimeofday(&now, NULL) == 0 && now.tv_sec == 3);
    CHECK(nanoseconds(CLOCK_PROCESS_CPUTIME_ID) < 1000000000);
}

static void draw(int allocates)
{
    void *volatile block = allocates ? malloc(1) : NULL;
    uint64_t words[2];
    CHECK(getrandom(&words[0], 8, 0) == 8);
    CHECK(read(open("/dev/urandom", O_RDONLY), &words[1], 8) == 8);
    printf("%lx %lx", words[0], words[1]);
    free(block);
}

static void memory(void)
{
    enum { LARGE = 300 << 20 };
    for (int round = 0; round < 10; round++) {
        volatile char *block = calloc(LARGE, 1);
        CHECK(block != NULL && block[round] + block[0] == 0);
        block[0] = block[round + 1] = 1;
        free((void *)block);
    }
    void *volatile absurd = malloc((size_t)1 << 50);
    CHECK(absurd == NULL);
}

int main(int count, char **arguments)
{
    static char block[1 << 16];
    struct utsname names;
    CHECK(count > 1 && uname(&names) == 0);
    switch (arguments[1][0]) {
    case 'a': /* arguments */
        for (int i = 2; i < count; i++)
            printf("[%s]", arguments[i]);
        copy(stdin);
        printf("%s %.3f", names.machine, cbrt(count));
        break;
    case 'f': files(); break;
    case 'c': clocks(); break;
    case 'd': draw(count > 2); break;
    case 'm': memory(); break;
    case 'l': /* lost words */
        puts("before");
        assert(count == 0);
        break;
    case 'O':
        for (;;)
            rvmod_write(block, sizeof block);
    case 'M':
        for (;;)
            *(volatile char *)malloc(1 << 24) = 1;
    default: CHECK(ftruncate(creat("large", 0666), 1L << 40) == 0);
    }
    return 0;
}
