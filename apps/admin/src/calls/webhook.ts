import { setMaxListeners } from 'node:events';
import { Webhook as Signer } from 'standardwebhooks';
import { request } from 'undici';
import { type Logger, messageOf, Poll, type Runtime, StartupError } from '#runtime';
import { type Announcement, Announcements } from '#store';

const POLL_MS = 1000;
const TIMEOUT_MS = 10_000;
/** No other process takes an announcement over while an attempt can still be under way. */
const LEASE_MS = TIMEOUT_MS + 5000;

const EVENT_TYPES = { awaiting: 'call.awaiting_approval', unknown: 'call.outcome_unknown' } as const;

/** Tells operators, at least once, of each call that needs them. It follows the Standard Webhooks convention. */
export class Webhook {
  private readonly poll = new Poll(POLL_MS, () => this.announceDue());
  private readonly closing = new AbortController();

  private constructor(
    private readonly url: string,
    private readonly signer: Signer,
    private readonly announcements: Announcements,
    private readonly log: Logger,
  ) {
    // A whole batch of requests listens to it.
    setMaxListeners(0, this.closing.signal);
  }

  /** Does nothing unless `TOOLGATE_WEBHOOK_URL` is set. */
  static async start(runtime: Runtime): Promise<void> {
    const { webhookUrl, webhookSecret } = runtime.settings;
    if (!webhookUrl) return;
    if (!webhookSecret) {
      throw new StartupError(
        'TOOLGATE_WEBHOOK_SECRET is required with TOOLGATE_WEBHOOK_URL. "openssl rand -base64 32" makes one.',
      );
    }
    const announcements = await runtime.share(Announcements);
    runtime.closeOnStop(new Webhook(webhookUrl, new Signer(webhookSecret), announcements, runtime.log));
  }

  close(): Promise<void> {
    this.closing.abort();
    return this.poll.close();
  }

  private async announceDue(): Promise<void> {
    try {
      const due = await this.announcements.takeDue(LEASE_MS);
      const delivered = await Promise.all(due.map((announcement) => this.announce(announcement)));
      if (delivered.includes(true)) this.poll.runSoon();
    } catch (error) {
      this.log.debug({ cause: messageOf(error) }, 'Announcements wait for the database');
    }
  }

  private async announce(announcement: Announcement): Promise<boolean> {
    try {
      await this.send(announcement);
    } catch (error) {
      const { callId, traceId } = announcement;
      this.log.warn(
        { callId, traceId, cause: messageOf(error) },
        'The webhook failed, and will be tried again',
      );
      await this.announcements.postpone(announcement);
      return false;
    }
    await this.announcements.done(announcement);
    return true;
  }

  /** The id is the same at every attempt, so that the receiver can drop a repeat. */
  private async send({ status, ...data }: Announcement): Promise<void> {
    const id = `${data.callId}_${status}`;
    const now = new Date();
    const body = JSON.stringify({ type: EVENT_TYPES[status], timestamp: now, data });
    const response = await request(this.url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'webhook-id': id,
        'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
        'webhook-signature': this.signer.sign(id, now, body),
      },
      body,
      headersTimeout: TIMEOUT_MS,
      signal: this.closing.signal,
    });
    await response.body.dump({ limit: 2 ** 16, signal: AbortSignal.timeout(1000) }).catch(() => {});
    if (response.statusCode >= 300) throw new Error(`It answered HTTP ${response.statusCode}.`);
  }
}
