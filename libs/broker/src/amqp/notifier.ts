import type { Notice } from '../notices.js';
import { Batcher } from './batcher.js';
import type { Link } from './link.js';
import { type EncodedNotice, encodeNotice, MAX_MESSAGE_BYTES, noticeMessage } from './wire.js';

export const NOTICE_EXCHANGE = 'toolgate.notices';

/**
 * Batches and posts notices over one link. The broker confirms none of them, since a confirm for each would hold up
 * the next call. Whoever must know that they have arrived asks with `whenReceived`.
 */
export class Notifier {
  private readonly notices = new Batcher<EncodedNotice>((address, batch) => this.publish(address, batch));
  private published = 0;
  private received = 0;

  constructor(private readonly link: Link) {}

  post(address: string, notice: Notice): boolean {
    const encoded = encodeNotice(notice);
    const { json, text } = encoded;
    const characters = json.length + text.length;
    // A character takes at most three bytes, so few notices need measuring.
    if (characters * 3 > MAX_MESSAGE_BYTES && Buffer.byteLength(json + text) > MAX_MESSAGE_BYTES)
      return false;
    this.notices.add(address, encoded, characters);
    return true;
  }

  /** Resolves once the broker has every notice posted so far, or else the link is lost. */
  async whenReceived(): Promise<void> {
    this.notices.flush();
    const { link, published } = this;
    if (published === this.received || !link.open) return;
    try {
      // A channel works in order, so its answer to any question vouches for all that it was sent before.
      await link.notifier.checkExchange(NOTICE_EXCHANGE);
      this.received = published;
    } catch (error) {
      link.fail(error);
    }
  }

  private publish(address: string, notices: EncodedNotice[]): void {
    this.published++;
    this.link.write(this.link.notifier, (channel) =>
      channel.publish(NOTICE_EXCHANGE, address, noticeMessage(notices)),
    );
  }
}
