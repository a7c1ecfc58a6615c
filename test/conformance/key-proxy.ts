import { request } from 'node:http';
import { pipeline } from 'node:stream';
import { type LoopbackServer, serve } from '../harness/peers/loopback-server.js';

/** The suite cannot send a key. This adds one, and leaves every other header as it came, `Host` and `Origin` too. */
export function startKeyProxy(target: string, key: string): Promise<LoopbackServer> {
  const { hostname, port } = new URL(target);
  return serve(({ method, url: path, rawHeaders }, body, response) => {
    const headers = [...rawHeaders, 'Authorization', `Bearer ${key}`];
    const forwarded = request({ hostname, port, method, path, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode!, answer.rawHeaders).flushHeaders();
      pipeline(answer, response, () => {});
    });
    forwarded.on('error', () => response.destroy());
    // On 2026-07-28, closing a request is how a client cancels it.
    response.on('close', () => forwarded.destroy());
    forwarded.end(body);
  });
}
