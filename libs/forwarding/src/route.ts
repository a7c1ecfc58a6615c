import { fail } from '#contract';
import type { Caller, Cancellation, Injected, Outcome } from '#contract';
import type { Grant } from './credentials/grant.js';
import type { Keyring } from './credentials/keyring.js';
import { Refusal } from './refusal.js';
import type { RequestBuilder, RequestInput } from './request/request-builder.js';
import { breakdownFailure, stoppedBeforeSending } from './result/failures.js';
import type { ResultReader } from './result/result-reader.js';
import type { Connections } from './transport/connections.js';
import type { Sender } from './transport/sender.js';

export interface ForwardRequest extends RequestInput {
  caller: Caller;
  injected?: Injected;
}

export interface Forwarded {
  outcome: Outcome;
  /** The HTTP status, if a response began. */
  status?: number;
}

/** An earlier attempt's token, and the answer with which the upstream turned it down. */
interface Refused {
  grant: Grant;
  answer: Forwarded;
}

interface RouteParts {
  readOnly: boolean;
  connections: Connections;
  keyring: Keyring;
  builder: RequestBuilder;
  sender: Sender;
  reader: ResultReader;
}

/** One tool's way to its upstream. */
export class Route {
  constructor(private readonly parts: RouteParts) {}

  /** Never rejects. */
  forward(request: ForwardRequest, cancellation: Cancellation): Promise<Forwarded> {
    return this.attempt(request, cancellation);
  }

  /** A read whose token the upstream did not accept is sent once more, with a new one. */
  private async attempt(
    request: ForwardRequest,
    cancellation: Cancellation,
    refused?: Refused,
  ): Promise<Forwarded> {
    const { readOnly, connections, keyring, builder, sender, reader } = this.parts;
    let handedToSender = false;
    connections.hold();
    try {
      const session = keyring.sessionFor(request.caller);
      sender.admit();
      const current = session.current();
      const grant = current instanceof Promise ? await unlessCancelled(current, cancellation) : current;
      if (!grant || cancellation.reason || grant === refused?.grant) {
        return refused?.answer ?? { outcome: stoppedBeforeSending(cancellation.reason) };
      }
      const httpRequest = builder.build(request, grant);

      handedToSender = true;
      let ending = await sender.send(httpRequest, cancellation);
      if (ending.problem) ending = await sender.retry(httpRequest, ending, cancellation);
      sender.record(ending, cancellation);
      const { status } = ending;
      if (ending.problem) {
        if (refused && !ending.sent) return refused.answer;
        return { outcome: breakdownFailure(ending, cancellation.reason, readOnly), status };
      }

      const { outcome, signedOut } = reader.read(ending, grant.secrets, request.injected);
      const answer = { outcome, status };
      if (!signedOut) session.accepted();
      else if (session.refused(grant) && readOnly && !refused)
        return await this.attempt(request, cancellation, { grant, answer });
      return answer;
    } catch (error) {
      if (!handedToSender) return refused?.answer ?? { outcome: failureBeforeSending(error) };
      // Only a defect leads here, and nothing is known about how far the request got.
      return { outcome: fail('EXECUTION_ERROR', "The gateway could not read the upstream's answer.") };
    } finally {
      connections.release();
    }
  }
}

/** The token request goes on, since other calls may be waiting for it. */
function unlessCancelled(grant: Promise<Grant>, cancellation: Cancellation): Promise<Grant | undefined> {
  return new Promise((resolve, reject) => {
    cancellation.onCancel(() => resolve(undefined));
    grant.then(resolve, reject);
  });
}

function failureBeforeSending(error: unknown): Outcome {
  if (error instanceof Refusal) return fail(error.code, error.message, 'no');
  return fail('EXECUTION_ERROR', 'The gateway could not build the request.', 'no');
}
