/* Output and exit. */
#include <rvmod/runtime.h>

#include "system_call.h"

void rvmod_write(const void *bytes, size_t count)
{
    for (const char *rest = bytes; count > 0;) {
        const long written = system_call(CALL_WRITE, 1, (long)rest, (long)count);
        if (written <= 0)
            rvmod_exit(1);
        rest += written;
        count -= (size_t)written;
    }
}

_Noreturn void rvmod_exit(int status)
{
    for (;;)
        system_call(CALL_EXIT, status, 0, 0);
}
