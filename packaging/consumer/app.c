// A user's program, which packaging/check-install builds against each installation and records.
#include <stdlib.h>
#include <string.h>
#include <tracegist/signpost.h>

enum { PAGE_COUNT = 50, PAGE_BYTES = 100000 };

static struct tg_log pages = TG_LOG("com.example.app", "Pages");

static char *make_page(void)
{
    char *page = malloc(PAGE_BYTES);
    return page == NULL ? NULL : memset(page, 1, PAGE_BYTES);
}

int main(void)
{
    for (int i = 0; i < PAGE_COUNT; i++) {
        TG_INTERVAL(&pages, "LoadPage");
        free(make_page());
    }
    return 0;
}
