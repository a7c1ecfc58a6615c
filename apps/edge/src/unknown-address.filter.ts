import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { HttpError } from './http-error.js';

export const UNKNOWN_ADDRESS = new HttpError(
  404,
  'Nothing is served at this method and path. MCP is at /mcp or /api-gateway/{id}/mcp, ' +
    'and over HTTP+SSE at /sse or /api-gateway/{id}/mcp/sse.',
);

/**
 * The MCP routes word their own refusals, so whatever Nest refuses has come to another address. Its own answer
 * repeats the URL, which can hold a key, and does not say where to go instead.
 */
@Catch(HttpException)
export class UnknownAddressFilter implements ExceptionFilter {
  catch(_exception: HttpException, host: ArgumentsHost): void {
    UNKNOWN_ADDRESS.send(host.switchToHttp().getResponse<FastifyReply>().hijack().raw);
  }
}
