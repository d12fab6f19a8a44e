#include "base/parallel.h"

#include "base/platform/machine.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

enum { THREAD_LIMIT = 1024 };

/* A running parallel_for. It lives on its caller's stack, which waits until `helpers` is back at 0. */
typedef struct Loop {
    void (*task)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
    unsigned helpers, helper_limit;
    struct Loop *older;
} Loop;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t work_added, helper_left;
    Loop *newest;
    pthread_t workers[THREAD_LIMIT];
    unsigned worker_count;
    atomic_uint thread_count;
    bool stopping;
} pool = {
    .lock = PTHREAD_MUTEX_INITIALIZER, .work_added = PTHREAD_COND_INITIALIZER, .helper_left = PTHREAD_COND_INITIALIZER};

void parallel_set_thread_count(unsigned count) { pool.thread_count = count < THREAD_LIMIT ? count : THREAD_LIMIT; }

unsigned parallel_thread_count(void) {
    if (!pool.thread_count) parallel_set_thread_count(machine_processor_count());
    return pool.thread_count;
}

static void drain(Loop *loop) {
    for (size_t index = loop->next++; index < loop->count; index = loop->next++) loop->task(loop->context, index);
}

static void *work(void *) {
    pthread_mutex_lock(&pool.lock);
    while (!pool.stopping) {
        Loop *loop = pool.newest;
        while (loop && (loop->next >= loop->count || loop->helpers >= loop->helper_limit)) loop = loop->older;
        if (!loop) {
            pthread_cond_wait(&pool.work_added, &pool.lock);
            continue;
        }
        loop->helpers++;
        pthread_mutex_unlock(&pool.lock);
        drain(loop);
        pthread_mutex_lock(&pool.lock);
        if (--loop->helpers == 0) pthread_cond_broadcast(&pool.helper_left);
    }
    pthread_mutex_unlock(&pool.lock);
    return NULL;
}

/* Workers must not outlive the library's code when it is unloaded. */
__attribute__((destructor)) static void stop_workers(void) {
    pthread_mutex_lock(&pool.lock);
    pool.stopping = true;
    unsigned count = pool.worker_count;
    pthread_cond_broadcast(&pool.work_added);
    pthread_mutex_unlock(&pool.lock);
    for (unsigned i = 0; i < count; i++) pthread_join(pool.workers[i], NULL);
}

void parallel_for(size_t count, void (*task)(void *context, size_t index), void *context) {
    Loop loop = {.task = task, .context = context, .count = count, .helper_limit = parallel_thread_count() - 1};
    if (count < 2 || loop.helper_limit == 0) {
        drain(&loop);
        return;
    }
    pthread_mutex_lock(&pool.lock);
    /* A thread that cannot be started only makes the loop slower. */
    while (pool.worker_count < loop.helper_limit && !pool.stopping &&
           pthread_create(&pool.workers[pool.worker_count], NULL, work, NULL) == 0)
        pool.worker_count++;
    loop.older = pool.newest;
    pool.newest = &loop;
    pthread_cond_broadcast(&pool.work_added);
    pthread_mutex_unlock(&pool.lock);

    drain(&loop);

    pthread_mutex_lock(&pool.lock);
    while (loop.helpers) pthread_cond_wait(&pool.helper_left, &pool.lock);
    Loop **link = &pool.newest;
    while (*link != &loop) link = &(*link)->older;
    *link = loop.older;
    pthread_mutex_unlock(&pool.lock);
}

typedef struct {
    bool (*task)(void *context, size_t index, Error *error);
    void *context;
    atomic_size_t first_failure;
    Error *error;
} FallibleLoop;

static void try_task(void *context, size_t index) {
    FallibleLoop *loop = context;
    Error error;
    if (index > loop->first_failure || loop->task(loop->context, index, &error)) return;
    pthread_mutex_lock(&pool.lock);
    if (index < loop->first_failure) {
        loop->first_failure = index;
        *loop->error = error;
    }
    pthread_mutex_unlock(&pool.lock);
}

bool parallel_try(size_t count, bool (*task)(void *context, size_t index, Error *error), void *context, Error *error) {
    FallibleLoop loop = {.task = task, .context = context, .first_failure = SIZE_MAX, .error = error};
    parallel_for(count, try_task, &loop);
    return loop.first_failure == SIZE_MAX;
}
