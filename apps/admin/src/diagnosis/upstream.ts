import type { UpstreamCredentials, UpstreamRecord } from '#contract';
import type { Sealer } from '#runtime';
import type { UpstreamState } from '../overview/overview.dto.js';
import { RECENT_MINUTES } from '../overview/states.js';
import { credentialsOf } from '../upstreams/credentials.js';
import type { Verdict } from './check.js';
import { reach } from './reach.js';

/** `state` is absent while the database is away. */
export async function judgeUpstream(
  upstream: UpstreamRecord,
  state: UpstreamState | undefined,
  sealer: Sealer,
): Promise<Verdict> {
  let credentials: UpstreamCredentials;
  try {
    credentials = credentialsOf(sealer, upstream);
  } catch {
    const fix = 'Add the key that they were encrypted with to TOOLGATE_OTHER_SECRET_KEYS.';
    return { status: 'failed', finding: 'Its credentials cannot be decrypted.', fix };
  }
  return withTraffic(await reach(upstream.settings.baseUrl, credentials.ca), state);
}

/** Workers may be on another network than this process, so what their calls met counts for more than a probe. */
function withTraffic(probe: Verdict, state: UpstreamState | undefined): Verdict {
  if (!state) return probe;
  const { calls, errors } = state.recent;
  if (probe.status === 'failed') {
    if (state.state !== 'healthy') return probe;
    return {
      ...probe,
      status: 'warning',
      finding: `${probe.finding} Workers did in the last ${RECENT_MINUTES} minutes.`,
    };
  }
  if (state.state === 'paused') {
    return {
      status: 'warning',
      finding: 'It is paused, so its calls wait.',
      fix: 'Set its "paused" to false.',
    };
  }
  if (state.state !== 'failing' && state.state !== 'degraded') return probe;
  return {
    status: state.state === 'failing' ? 'failed' : 'warning',
    finding: `${probe.finding} But ${errors} of its ${calls} calls in the last ${RECENT_MINUTES} minutes failed.`,
    fix: 'See why with "toolgate calls --status failed".',
  };
}
