import { type Runtime, serveHttp } from '#runtime';
import { EdgeModule } from './edge.module.js';
import { prefixStripper } from './proxy-prefix.js';
import { MAX_BODY_BYTES } from './request-body.js';
import { UNKNOWN_ADDRESS } from './unknown-address.filter.js';

/** Serves MCP until the process stops, and then answers the calls that it has taken. */
export async function startEdge(runtime: Runtime): Promise<void> {
  await serveHttp(runtime, EdgeModule, {
    port: runtime.settings.port,
    variable: 'TOOLGATE_PORT',
    fastify: {
      bodyLimit: MAX_BODY_BYTES,
      rewriteUrl: prefixStripper(runtime.settings),
      routerOptions: {
        ignoreTrailingSlash: true,
        onBadUrl: (_path, _request, response) => UNKNOWN_ADDRESS.send(response),
        onMaxParamLength: (_path, _request, response) => UNKNOWN_ADDRESS.send(response),
      },
    },
  });
}
