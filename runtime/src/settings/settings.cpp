#include <splitmr/settings.h>
