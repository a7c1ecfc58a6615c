import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ExpressionError } from '#contract';
import { DocumentError } from '#openapi';
import { RuleError } from '#policy';
import type { Logger } from '#runtime';
import { DatabaseUnavailable, NameTaken, UnknownGateway } from '#store';
import { MAX_BODY_BYTES } from './json-bodies.js';
import { InvalidInput, type Problem } from './problems.js';

const TOO_LARGE = `The body is too large. The limit is ${MAX_BODY_BYTES / 2 ** 20} MiB, and 64 MiB for an upstream's document.`;

export class ErrorReply {
  message!: string;
  /** Each wrong field, where that can be told. */
  problems?: Problem[];
}

/** The one place where an error becomes a reply. Only an expected one shows its message. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly log: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const status = statusOf(error);
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    if (status === 503) reply.header('retry-after', 1);
    // Closing on a client that is still sending would give it a broken pipe in place of the message.
    if (status === 413) reply.removeHeader('connection');
    if (status && error instanceof Error) {
      const message = status === 413 ? TOO_LARGE : error.message;
      const problems = error instanceof InvalidInput ? error.problems : undefined;
      void reply.code(status).send({ message, problems } satisfies ErrorReply);
      return;
    }

    const { method, routeOptions } = host.switchToHttp().getRequest<FastifyRequest>();
    this.log.error({ err: error, method, route: routeOptions.url }, 'An admin request failed');
    void reply.code(500).send({ message: 'The request failed unexpectedly. The log has the cause.' });
  }
}

export function statusOf(error: unknown): number | undefined {
  if (error instanceof HttpException) return error.getStatus();
  if (error instanceof RuleError || error instanceof ExpressionError || error instanceof DocumentError)
    return 400;
  if (error instanceof UnknownGateway) return 404;
  if (error instanceof NameTaken) return 409;
  return error instanceof DatabaseUnavailable ? 503 : undefined;
}
