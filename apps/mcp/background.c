/* Answering a request on a thread of its own, while its connection's thread sends the progress. */
#include "mcp/internal.h"

struct BackgroundAnswer {
    Exchange *exchange;
    json_t *request;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    json_t *due; /* a list of messages */
    bool began, ended;
};

static void post(BackgroundAnswer *background, json_t *message, bool is_last) {
    pthread_mutex_lock(&background->lock);
    if (message) background->due = json_plus(background->due, message);
    background->began = true;
    background->ended = is_last;
    pthread_cond_signal(&background->changed);
    pthread_mutex_unlock(&background->lock);
}

static void notify(void *background, json_t *notification) { post(background, notification, false); }

static void *work(void *context) {
    BackgroundAnswer *background = context;
    post(background, mcp_answer(background->exchange, background->request), true);
    return NULL;
}

BackgroundAnswer *background_answer(Exchange *exchange, json_t *request) {
    BackgroundAnswer *background = NULL;
    if (!ALLOCATE(background, 1, &(Error){})) return NULL;
    *background = (BackgroundAnswer){exchange, request, .lock = PTHREAD_MUTEX_INITIALIZER,
                                     .changed = PTHREAD_COND_INITIALIZER, .due = json_array()};
    exchange->notify = notify;
    exchange->transport = background;
    if (pthread_create(&background->thread, NULL, work, background) != 0) {
        exchange->notify = NULL;
        json_decref(background->due);
        free(background);
        return NULL;
    }
    pthread_mutex_lock(&background->lock);
    while (!background->began) pthread_cond_wait(&background->changed, &background->lock);
    pthread_mutex_unlock(&background->lock);
    return background;
}

json_t *background_poll(BackgroundAnswer *background, bool *ended) {
    pthread_mutex_lock(&background->lock);
    json_t *due = background->due;
    background->due = json_array();
    *ended = background->ended;
    pthread_mutex_unlock(&background->lock);
    return due;
}

void background_free(BackgroundAnswer *background) {
    if (!background) return;
    pthread_join(background->thread, NULL);
    json_decref(background->due);
    free(background);
}
