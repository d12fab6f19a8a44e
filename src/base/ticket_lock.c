#include "base/ticket_lock.h"

#include "base/clock.h"

void ticket_lock_take(TicketLock *lock) {
    pthread_mutex_lock(&lock->mutex);
    if (!lock->depth || !pthread_equal(lock->holder, pthread_self())) {
        unsigned long ticket = lock->next_ticket++;
        while (lock->served_ticket != ticket) pthread_cond_wait(&lock->turn_ended, &lock->mutex);
        lock->holder = pthread_self();
        lock->taken_at = clock_seconds();
    }
    lock->depth++;
    pthread_mutex_unlock(&lock->mutex);
}

void ticket_lock_release(TicketLock *lock) {
    pthread_mutex_lock(&lock->mutex);
    if (--lock->depth == 0) {
        lock->served_ticket++;
        pthread_cond_broadcast(&lock->turn_ended);
    }
    pthread_mutex_unlock(&lock->mutex);
}

double ticket_lock_seconds_held(TicketLock *lock) {
    pthread_mutex_lock(&lock->mutex);
    double seconds = lock->depth ? clock_seconds() - lock->taken_at : 0;
    pthread_mutex_unlock(&lock->mutex);
    return seconds;
}
