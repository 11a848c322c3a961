// Uses all of the signpost header, as C and as C++. It prints how many arguments were evaluated.
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <tracegist/signpost.h>

#ifdef __cplusplus
#include <string>
#define TEXT(literal) std::string(literal)
#define LEAVE throw 1
#else
#define TEXT(literal) literal
#define LEAVE return
#endif

static struct tg_log app = TG_LOG("com.example.app", TG_POINTS_OF_INTEREST);
static struct tg_log off = TG_LOG_DISABLED;
static int evaluated;

static void leave_early(int page)
{
    TG_INTERVAL(&app, "Outer", TG_PUBLIC("page", page));
    TG_INTERVAL(&app, "Inner");
    if (page == 1) {
        LEAVE;
    }
    tg_event(&app, 0, "Late");
}

static void send_values(void)
{
    char secret[] = "s3cret-name";
    char lengthy[1000] = "x";
    for (size_t i = 1; i + 2 < sizeof lengthy; i += 2) {
        memcpy(lengthy + i, "\xC3\xA9", 2);
    }
    const char *nothing = NULL;
    tg_event(&app, 0, "Integers", TG_PUBLIC("a", 0), TG_PUBLIC("b", LLONG_MIN),
             TG_PUBLIC("c", ULLONG_MAX), TG_PUBLIC("d", sizeof secret), TG_PUBLIC("e", true));
    tg_event(&app, 0, "Reals", TG_PUBLIC("a", 0.0), TG_PUBLIC("b", -0.1), TG_PUBLIC("c", 2.5F),
             TG_PUBLIC("d", 1200.0), TG_PUBLIC("e", 1.5e300), TG_PUBLIC("f", 2e-9),
             TG_PUBLIC("g", 1.0 / 3), TG_PUBLIC("h", -HUGE_VAL), TG_PUBLIC("i", NAN));
    tg_event(&app, 0, "Texts", TG_PUBLIC("a key", TEXT("say \"a=b\" \\ to all who will listen")),
             TG_PUBLIC("b", nothing), TG_PRIVATE("user", secret), TG_PRIVATE("pin", 987654321));
    tg_event(&app, 0, "Long", TG_PUBLIC("a", lengthy), TG_PUBLIC("b", lengthy),
             TG_PUBLIC("c", lengthy), TG_PUBLIC("d", lengthy), TG_PUBLIC("e", lengthy));
}

int main(void)
{
    tg_signpost_id id = tg_signpost_id_make(&app);
    tg_interval_begin(&app, id, "Whole", TG_PUBLIC("n", ++evaluated));
    tg_interval_begin(&app, tg_signpost_id_from(&app, &id), "Object");
    tg_interval_end(&app, tg_signpost_id_from(&app, &id), "Object");
#ifdef __cplusplus
    try {
        leave_early(1);
    } catch (int) {
    }
#else
    leave_early(1);
#endif
    leave_early(2);
    send_values();
    tg_interval_end(&app, id, "Whole", TG_PUBLIC("m", ++evaluated));
    TG_INTERVAL(&off, "Never", TG_PUBLIC("n", ++evaluated));
    bool was_enabled = tg_signposts_enabled(&app);
    app = off;
    tg_event(&app, id, "Never", TG_PRIVATE("n", ++evaluated));
    printf("enabled %d evaluated %d\n", was_enabled, evaluated);
    return 0;
}
