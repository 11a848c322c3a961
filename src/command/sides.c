#include "command/sides.h"

#include "command/options.h"

const struct option margin_option = {"--margin", OPTION_PERCENT, "PERCENT",
                                     "The noise to assume where a side has a single run."};

bool sides_load(struct loaded_sides *loaded, struct request *request,
                const struct text_list files[SIDE_COUNT], struct host *host, struct error *err)
{
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        struct input *input = &loaded->inputs[i];
        input->wants = WANT_SAMPLES | WANT_INTERVALS | WANT_SIGNPOSTS | WANT_OWN_ALLOCATIONS |
                       loaded->more_wants;
        if (files[i].count > 0 &&
            !(input_load(input, request, files[i], host, err) &&
              side_init(&loaded->sides[i], input->profile, options_query(request, false), err))) {
            return false;
        }
    }
    return true;
}

void sides_deinit(struct loaded_sides *loaded)
{
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        side_deinit(&loaded->sides[i]);
        input_deinit(&loaded->inputs[i]);
    }
}

double sides_margin(const struct request *request, int64_t default_percent)
{
    return (double)request_number(request, &margin_option, default_percent * ONE_PERCENT) /
           (100 * ONE_PERCENT);
}
