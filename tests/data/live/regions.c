// Prints addresses in each kind of region, then waits for the end of its input.
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TOUCHED = 1 << 20, MAPPED = 8 << 20 };

static char zeros[TOUCHED];
static pthread_barrier_t ready;

static void *work(void *name)
{
    pthread_setname_np(pthread_self(), name);
    printf("%s %p\n", (char *)name, (void *)&name);
    printf("arena %p\n", malloc(100));
    pthread_barrier_wait(&ready);
    for (volatile int spins = strcmp(name, "busy") == 0;;) {
        if (!spins) {
            pause();
        }
    }
}

static int print_slide(struct dl_phdr_info *image, size_t size, void *context)
{
    printf("slide:%s %#lx\n", image->dlpi_name, (unsigned long)image->dlpi_addr);
    return 0;
}

int main(int argc, char **argv)
{
    char *block = mmap(NULL, MAPPED, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    memset(block, 1, TOUCHED);
    printf("shared_memory %p\n", (void *)block);
    printf("file %p\n", mmap(NULL, 100, PROT_READ, MAP_PRIVATE, open(argv[1], O_RDONLY), 0));
    printf("text %p\ndata %p\n", (void *)main, (void *)&zeros[TOUCHED - 1]);
    printf("heap %p\nstack %p\n", malloc(100), (void *)&argc);
    dl_iterate_phdr(print_slide, NULL);
    pthread_t thread;
    pthread_barrier_init(&ready, NULL, 3);
    pthread_create(&thread, NULL, work, "busy");
    pthread_create(&thread, NULL, work, "idle");
    pthread_barrier_wait(&ready);
    fclose(stdout);
    getchar();
    return 0;
}
