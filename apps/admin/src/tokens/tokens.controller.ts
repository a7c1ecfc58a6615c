import {
  Body,
  ConflictException,
  Controller,
  Delete,
  Get,
  HttpCode,
  NotFoundException,
  Param,
  Post,
  Req,
} from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { hashKey } from '#contract';
import { ADMIN_ROLES, type AdminRole, type AdminToken, AdminTokens, type Author } from '#store';
import { By } from '../changes/author.js';
import { Like, OneOf, Optional, Time } from '../http/fields.js';
import type { Page } from '../http/paging.js';
import { OpenTo } from '../http/route-options.js';
import { FIRST_OPERATOR, generateToken, type Operator, operatorOf } from './operators.js';

/** The audit's own actors, which no token may pass for. */
const RESERVED_NAMES = [FIRST_OPERATOR.name, 'demo', 'worker'];

export class NewTokenBody {
  /** The audit names its holder by this. */
  @Like(
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.@+-]{0,99}$/u,
    'up to 100 letters, digits and "_.@+-", such as an email address',
  )
  name!: string;

  @OneOf(...ADMIN_ROLES)
  role!: AdminRole;

  @Optional()
  @Time()
  expiresAt?: string;
}

export interface IssuedToken extends AdminToken {
  /** Only its hash is stored, so no other reply has it. */
  token: string;
}

@Controller('api')
export class TokensController {
  constructor(private readonly tokens: AdminTokens) {}

  /** Whose token this request carries. */
  @Get('me')
  me(@Req() request: FastifyRequest): Operator {
    return operatorOf(request);
  }

  @Get('tokens')
  @OpenTo('admin')
  async list(): Promise<Page<AdminToken>> {
    return { items: await this.tokens.list() };
  }

  @Get('tokens/:id')
  @OpenTo('admin')
  async read(@Param('id') id: string): Promise<AdminToken> {
    const token = (await this.tokens.list()).find((candidate) => candidate.id === id.toLowerCase());
    // The path may hold a secret by mistake, so it is not repeated.
    if (!token) throw new NotFoundException('There is no admin token with that id.');
    return token;
  }

  @Post('tokens')
  async create(@By() author: Author, @Body() { name, role, expiresAt }: NewTokenBody): Promise<IssuedToken> {
    if (RESERVED_NAMES.includes(name.toLowerCase()))
      throw new ConflictException(`The name "${name}" is reserved.`);

    const token = generateToken();
    const terms = { name, role, expiresAt: expiresAt ? new Date(expiresAt) : null };
    const created = await this.tokens.create(author, { ...terms, hash: hashKey(token) });
    if (!created)
      throw new ConflictException(`A token is already named "${name}". Revoke it, or choose another name.`);
    return { ...created, token };
  }

  @Delete('tokens/:id')
  @HttpCode(204)
  async revoke(@By() author: Author, @Param('id') id: string): Promise<void> {
    await this.read(id);
    await this.tokens.revoke(author, id);
  }
}
