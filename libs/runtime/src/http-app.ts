import type { DynamicModule, Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { fastify as createFastify, type FastifyServerOptions } from 'fastify';
import { HEALTH_PATHS } from './health.js';
import { listen, type Port } from './listen.js';
import { nestLog } from './log.js';
import type { Runtime } from './runtime.js';
import { RuntimeModule } from './runtime.module.js';

/** How long a client may take to send a whole request. */
const REQUEST_TIMEOUT_MS = 120_000;
const LAST_BYTES_MS = 10_000;

export interface HttpAppOptions extends Port {
  fastify?: Pick<FastifyServerOptions, 'bodyLimit' | 'rewriteUrl' | 'routerOptions'>;
  /** Runs before the routes are registered. The app has no body parser until this gives it one. */
  configure?(app: NestFastifyApplication): void | Promise<void>;
}

/** Serves a role's Nest module over Fastify, with the health routes, until the process stops. */
export async function serveHttp(
  runtime: Runtime,
  role: Type | DynamicModule,
  options: HttpAppOptions,
): Promise<NestFastifyApplication> {
  const fastify = createFastify({ ...options.fastify, requestTimeout: REQUEST_TIMEOUT_MS });
  const adapter = new FastifyAdapter({ skipMiddie: true });
  // The adapter's own instance has hooks for middleware, which no role uses and each request would pay for.
  adapter.setInstance(fastify);
  const app = await NestFactory.create<NestFastifyApplication>(RuntimeModule.around(runtime, role), adapter, {
    logger: nestLog(runtime.log),
    abortOnError: false,
    bodyParser: false,
  });

  fastify.removeAllContentTypeParsers();
  for (const path of HEALTH_PATHS) {
    fastify.get(path, (_request, reply) => {
      const { status, body } = runtime.health.answer(path);
      return reply.code(status).send(body);
    });
  }
  await options.configure?.(app);

  await app.init();
  await fastify.ready();
  runtime.closeOnStop({
    async close(): Promise<void> {
      const closed = new Promise((resolve) => fastify.server.close(resolve));
      await app.close();
      // The last responses may still be on their way to slow readers.
      const timer = setTimeout(() => fastify.server.closeAllConnections(), LAST_BYTES_MS);
      const sweeper = setInterval(() => fastify.server.closeIdleConnections(), 20);
      await closed;
      clearTimeout(timer);
      clearInterval(sweeper);
    },
  });
  await listen(fastify.server, runtime.settings.host, options);
  return app;
}
