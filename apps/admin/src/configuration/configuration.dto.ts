import { KEY_PREFIX, NAME, NAME_RULE, TOOL_NAME, UUID } from '#contract';
import { GatewayBody } from '../gateways/gateway.dto.js';
import { GroupBody } from '../groups/group.dto.js';
import { Flag, HttpUrl, Like, Must, Optional, Text } from '../http/fields.js';
import { ByName, ListOf, Nested } from '../http/input.pipe.js';
import { NewKeyBody } from '../keys/key.dto.js';
import { HandWrittenBody, ToolRulesBody } from '../tools/tool.dto.js';
import { UpstreamBody } from '../upstreams/upstream.dto.js';

// Each entry extends the body of its own route, so a new setting is in the file as soon as it is in the API.

const TOOL_NAME_RULE = '1 to 64 letters, digits, "_" and "-"';
const KEY_SECRET = new RegExp(`^${KEY_PREFIX}[\\w-]{32,200}$`);

function LocalFile(): PropertyDecorator {
  return Must('be replaced by the text of the file, as "toolgate apply" does', () => false);
}

export class DocumentEntry {
  /** Where it was fetched from, which its relative server address is resolved against. It is not fetched again. */
  @Optional()
  @HttpUrl()
  url?: string;

  /** The prefix under which an API gateway routes to its service. */
  @Optional()
  @Text(2000, 0)
  contextPath?: string;

  @Optional()
  @Must('be the text of a document', (value) => typeof value === 'string')
  document?: string;

  /** A file that holds the document, relative to the configuration's file. */
  @Optional()
  @LocalFile()
  documentFile?: string;
}

export class UpstreamEntry extends UpstreamBody {
  /** A file that holds the document, relative to the configuration's file. */
  @Optional()
  @LocalFile()
  documentFile?: string;

  /** Documents as they were once fetched: one, or one for each group of a Swagger UI page. */
  @Optional()
  @ListOf(DocumentEntry)
  documents?: DocumentEntry[];
}

export class ToolEntry extends ToolRulesBody {
  /** Needed with `operation` and with `definition`. */
  @Optional()
  @Like(NAME, "an upstream's name")
  upstream?: string;

  /** Gives this entry's name to an imported operation, such as `GET /orders/{id}`. */
  @Optional()
  @Like(/^[\w!#$%&'*+.^`|~-]{1,64} \/.*$/, 'a method and a path, such as "GET /orders/{id}"')
  operation?: string;

  /** Defines the tool by hand. */
  @Optional()
  @Nested(HandWrittenBody)
  definition?: HandWrittenBody;

  /** The pool of a coded tool. With it, rules can be set before any worker has registered the tool. */
  @Optional()
  @Like(NAME, "a pool's name")
  pool?: string;

  /** What its code calls a coded tool, if that is not this entry's name. */
  @Optional()
  @Like(TOOL_NAME, TOOL_NAME_RULE)
  nameInCode?: string;

  /** Keeps an imported operation out of the catalog. */
  @Optional()
  @Flag()
  deleted?: boolean;
}

export class KeyEntry extends NewKeyBody {
  /** Finds the key whatever its name, and is the id of a new one. */
  @Optional()
  @Like(UUID, 'a UUID')
  id?: string;

  /** The secret of a new key, best given as `${VARIABLE}`. Without it or `hash`, one is made and shown once. */
  @Optional()
  @Must(
    `be "${KEY_PREFIX}" and then 32 to 200 random letters, digits, "_" and "-"`,
    (value) => typeof value === 'string' && KEY_SECRET.test(value),
  )
  secret?: string;

  /** In place of `secret`: its SHA-256 in base64url, as an export gives it. */
  @Optional()
  @Like(/^[\w-]{43}$/, 'a SHA-256 in base64url')
  hash?: string;

  /** Revokes it, which is final. */
  @Optional()
  @Flag()
  revoked?: boolean;
}

export class GatewayEntry extends GatewayBody {
  @Optional()
  @ByName(UpstreamEntry, NAME, NAME_RULE)
  upstreams?: Record<string, UpstreamEntry>;

  /** By the name that agents use. A tool that needs no rule needs no entry. */
  @Optional()
  @ByName(ToolEntry, TOOL_NAME, TOOL_NAME_RULE)
  tools?: Record<string, ToolEntry>;

  @Optional()
  @ByName(GroupBody, NAME, NAME_RULE)
  groups?: Record<string, GroupBody>;

  @Optional()
  @ListOf(KeyEntry)
  keys?: KeyEntry[];
}

export class Configuration {
  @ByName(GatewayEntry, NAME, NAME_RULE)
  gateways!: Record<string, GatewayEntry>;
}
