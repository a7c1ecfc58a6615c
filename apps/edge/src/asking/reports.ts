import { Injectable } from '@nestjs/common';
import { type Report, Transport } from '#broker';
import { LOG_LEVELS } from '#contract';
import { InFlight } from '#runtime';
import type { OpenCall } from '../protocol/open-call.js';
import { ClientWishes } from './client-wishes.js';
import { withdraw } from './server-requests.js';

/** Passes what a coded tool reports to the requests that wait for its call. */
@Injectable()
export class Reports {
  private readonly audiences = new InFlight<string, OpenCall[]>();

  constructor(
    private readonly wishes: ClientWishes,
    transport: Transport,
  ) {
    transport.onNotice('report', ({ id, report }) => {
      for (const call of this.audiences.get(id) ?? []) this.relay(call, report);
    });
  }

  /** The call must be the owner's own. A request hears of one call at most. */
  subscribe(call: OpenCall, callId: string): void {
    if (!call.notify) return;
    call.hears = callId;
    const audience = this.audiences.get(callId);
    if (audience) audience.push(call);
    else this.audiences.set(callId, [call]);
  }

  unsubscribe(call: OpenCall, callId: string): void {
    const audience = this.audiences.get(callId)!;
    if (audience.length === 1) this.audiences.delete(callId);
    else audience.splice(audience.indexOf(call), 1);
  }

  /** The client's level is looked up at the first log message, so a call that sends none costs nothing. */
  private relay(call: OpenCall, report: Report): void {
    if ('progress' in report) return call.sendProgress(report.progress);
    if ('withdrawn' in report) return withdraw(call, report.withdrawn);
    call.logging = (call.logging ?? this.wishes.logLevelOf(call)).then((least) => {
      if (least && LOG_LEVELS.indexOf(report.log.level) >= LOG_LEVELS.indexOf(least))
        call.send('notifications/message', report.log);
      return least;
    });
  }
}
