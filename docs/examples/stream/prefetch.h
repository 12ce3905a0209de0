// Reads ahead of its caller, on a thread of its own. It knows nothing of riffle.
#ifndef PREFETCH_H
#define PREFETCH_H

// A read gives a positive value, 0 at the end, or a negated error code.
typedef int prefetch_source(void *context);
typedef struct prefetch prefetch;

prefetch *prefetch_start(prefetch_source *read, void *context, unsigned depth);
// After the end or an error comes the end.
int prefetch_next(prefetch *self);
// Only after the end or an error.
void prefetch_free(prefetch *self);

#endif
