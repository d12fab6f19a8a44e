/* Long work that goes on in the background, one piece at a time. */
#ifndef SESSION_JOB_H
#define SESSION_JOB_H

#include "session/actions.h"
#include "session/status.h"

/* The snapshot is of the moment when the job was started. */
typedef json_t *JobWork(Call *call, SessionStatus *snapshot, Error *error);

/* Runs `work` on a thread of its own, with a copy of the call's parameters and roots. Its caller's `progress` notes how
 * far it is, and tells it when to stop. */
bool session_start_job(Call *call, JobWork *work, Error *error);
/* {"state", "progress"}, and the result or the failure of one that has ended. Gives NULL only if memory runs out. */
json_t *session_job_state(Session *session);
/* Stops the job, if one is running, and waits for it. */
void session_end_job(Session *session);

#endif
