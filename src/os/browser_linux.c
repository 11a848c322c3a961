#include "os/browser.h"

const char browser_opener[] = "xdg-open";
