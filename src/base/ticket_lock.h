/* A lock that threads get in the order that they asked, so that one which takes it again at once starves no other.
 * Its holder may take it again. */
#ifndef BASE_TICKET_LOCK_H
#define BASE_TICKET_LOCK_H

#include <pthread.h>

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t turn_ended;
    unsigned long next_ticket, served_ticket;
    pthread_t holder;
    unsigned depth;
    double taken_at; /* by clock_seconds */
} TicketLock;

#define TICKET_LOCK_INITIALIZER                                                                                        \
    ((TicketLock){.mutex = PTHREAD_MUTEX_INITIALIZER, .turn_ended = PTHREAD_COND_INITIALIZER})

void ticket_lock_take(TicketLock *lock);
void ticket_lock_release(TicketLock *lock);
/* How long the present turn has lasted; 0 if the lock is free. */
double ticket_lock_seconds_held(TicketLock *lock);

#endif
