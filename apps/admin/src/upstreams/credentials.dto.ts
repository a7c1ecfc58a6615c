import { type Credential, isJsonObject, type LoginRequest, type OAuth2Client } from '#contract';
import { Expression, Must, OneOf, Optional, Text, TextMap, WholeNumber } from '../http/fields.js';
import { Nested } from '../http/input.pipe.js';

const MAX_LENGTH = 16_384;

export class BasicBody {
  @Text(MAX_LENGTH, 0)
  username!: string;

  @Text(MAX_LENGTH, 0)
  password!: string;
}

export class OAuth2Body implements OAuth2Client {
  @Text(MAX_LENGTH)
  tokenUrl!: string;

  @Text(MAX_LENGTH)
  clientId!: string;

  @Text(MAX_LENGTH, 0)
  clientSecret!: string;

  @Optional()
  @Text(MAX_LENGTH)
  scope?: string;

  @Optional()
  @Text(MAX_LENGTH)
  audience?: string;

  @Optional()
  @OneOf('basic', 'body')
  authentication?: OAuth2Client['authentication'];
}

export class LoginBody implements LoginRequest {
  @Text(MAX_LENGTH)
  url!: string;

  @Optional()
  @Text(20)
  method?: string;

  @Optional()
  @TextMap()
  headers?: Record<string, string>;

  @Optional()
  @Must(
    'be an object whose values are text, numbers, true or false',
    (value) => isJsonObject(value) && Object.values(value).every((member) => typeof member !== 'object'),
  )
  json?: LoginRequest['json'];

  @Optional()
  @TextMap()
  form?: Record<string, string>;

  @Optional()
  @Expression()
  token?: string;

  @Optional()
  @Text(200)
  header?: string;

  @Optional()
  @Text(200, 0)
  prefix?: string;

  @Optional()
  @WholeNumber(1, 31_536_000)
  renewAfterSeconds?: number;
}

export class CredentialBody implements Credential {
  @Optional()
  @TextMap()
  secretHeaders?: Record<string, string>;

  @Optional()
  @TextMap()
  secretQuery?: Record<string, string>;

  @Optional()
  @Nested(BasicBody)
  basic?: BasicBody;

  @Optional()
  @Nested(OAuth2Body)
  oauth2?: OAuth2Body;

  @Optional()
  @Nested(LoginBody)
  login?: LoginBody;
}

export class PerCallerBody {
  @Expression()
  select!: string;

  @Nested(CredentialBody, { each: true })
  credentials!: Record<string, CredentialBody>;
}
