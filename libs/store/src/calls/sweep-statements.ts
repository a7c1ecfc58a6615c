import { STORED_COPY_MS } from '#contract';

/** The broker's queue is first come, first served, so only this many of a queue's stored calls are in it. */
const COPIES_PER_QUEUE = 16;
const MAX_DUE_BYTES = 16 * 2 ** 20;

const NO_COPY = `coalesce(published_at, '-infinity') < now() - interval '${STORED_COPY_MS} milliseconds'`;

/** Callers take turns, and a call that runs has had its turn. */
export const TAKE_DUE = {
  name: 'outbox-due',
  text: `
    WITH turns AS (
      SELECT gateway, id, queue, status, published_at,
             row_number() OVER (PARTITION BY queue, caller ORDER BY status DESC, id) AS turn
      FROM calls WHERE status IN ('queued', 'running') AND queue IS NOT NULL
    ),
    places AS (SELECT *, row_number() OVER (PARTITION BY queue ORDER BY turn, id) AS place FROM turns WHERE status = 'queued'),
    chosen AS (
      SELECT gateway, id, place, sum(length(sealed)) OVER (ORDER BY place, id) - length(sealed) AS bytes_before
      FROM places JOIN call_payloads ON call_id = id WHERE place <= ${COPIES_PER_QUEUE} AND ${NO_COPY}
    ),
    due AS (
      UPDATE calls SET published_at = now() WHERE (gateway, id) IN (
        SELECT gateway, id FROM calls JOIN chosen USING (gateway, id)
        WHERE bytes_before < ${MAX_DUE_BYTES} AND status = 'queued' AND ${NO_COPY} FOR UPDATE OF calls SKIP LOCKED
      ) RETURNING gateway, id, queue, expires_at
    )
    SELECT gateway, id, queue, (extract(epoch FROM due.expires_at - now()) * 1000)::bigint AS "remainingMs", sealed
    FROM due JOIN chosen USING (gateway, id) JOIN call_payloads ON call_id = id ORDER BY place, id`,
};

/** A write is queued again only if it was never sent. A read that was ever claimed may have run. */
const NEVER_RAN = '(write OR claim IS NULL)';

export const GIVE_UP = {
  name: 'outbox-give-up',
  text: `
    WITH ended AS (
      UPDATE calls SET status = 'failed', changed_at = now(), ran = CASE WHEN ${NEVER_RAN} THEN 'no' ELSE 'maybe' END,
        code = CASE WHEN cancelled THEN 'CANCELLED' WHEN status = 'awaiting' THEN 'APPROVAL_EXPIRED'
                    WHEN ${NEVER_RAN} THEN 'NOT_STARTED' ELSE 'TIMEOUT' END
      WHERE (gateway, id) IN (
        SELECT gateway, id FROM calls
        WHERE status IN ('awaiting', 'queued') AND (expires_at <= now() OR cancelled) FOR UPDATE SKIP LOCKED
      ) RETURNING id
    ),
    erased AS (DELETE FROM call_payloads WHERE call_id IN (SELECT id FROM ended))
    SELECT id FROM calls WHERE status = 'running' AND cancelled`,
};
