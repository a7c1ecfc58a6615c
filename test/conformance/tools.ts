/** The tools that the conformance suite calls by name, written against the public API alone. */
import { setTimeout as sleep } from 'node:timers/promises';
import { defineTool, type DefinedTool, ToolError, ToolRegistry } from 'toolgate/tools';
import { ASKING_TOOLS } from './asking-tools.js';
import { TEXT, tool } from './fixture.js';

const IMAGE = {
  type: 'image',
  mimeType: 'image/gif',
  data: 'R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs=',
};
const AUDIO = {
  type: 'audio',
  mimeType: 'audio/wav',
  data: 'UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=',
};
const RESOURCE = {
  type: 'resource',
  resource: { uri: 'test://note', mimeType: 'text/plain', text: 'A note inside the result.' },
};

const countToHundred: DefinedTool['run'] = async (_args, { progress }) => {
  for (const done of [0, 50, 100]) {
    progress(done, 100);
    await sleep(50);
  }
  return 'Counted.';
};

const failOnPurpose = () => Promise.reject(new ToolError('This tool always fails.'));

let added = 0;

const registry: ToolRegistry = new ToolRegistry([
  tool('test_simple_text', () => 'A line of text.'),
  tool('test_image_content', () => IMAGE),
  tool('test_audio_content', () => AUDIO),
  tool('test_embedded_resource', () => RESOURCE),
  tool('test_multiple_content_types', () => [{ type: 'text', text: 'Three parts:' }, IMAGE, RESOURCE]),
  tool('test_error_handling', failOnPurpose),
  tool('test_tool_with_progress', countToHundred),
  tool('test_reconnection', () => 'Answered on the first connection.'),
  tool('test_missing_capability', () => 'Declared.', { requiredCapabilities: { sampling: {} } }),
  tool('test_trigger_tool_change', () => registry.register(tool(`added_${++added}`, () => 'Added.'))),

  ...ASKING_TOOLS,

  defineTool({
    name: 'route_by_region',
    description: 'Repeats its argument in a header.',
    readOnly: true,
    inputSchema: {
      type: 'object',
      properties: { region: { type: 'string', 'x-mcp-header': 'Region' } },
      required: ['region'],
    },
    run: (args) => args,
  }),
  tool('json_schema_2020_12_tool', (args) => args, {
    inputSchema: {
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      type: 'object',
      $defs: { address: { $anchor: 'addressDef', type: 'object', properties: { street: TEXT, city: TEXT } } },
      properties: {
        name: TEXT,
        address: { $ref: '#/$defs/address' },
        contactMethod: { ...TEXT, enum: ['phone', 'email'] },
        phone: TEXT,
        email: TEXT,
      },
      allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
      if: { properties: { contactMethod: { const: 'phone' } }, required: ['contactMethod'] },
      // oxlint-disable-next-line unicorn/no-thenable -- a keyword of JSON Schema
      then: { required: ['phone'] },
      else: { required: ['email'] },
      additionalProperties: false,
    },
  }),

  defineTool({
    name: 'greet',
    description: 'Answers at once.',
    readOnly: true,
    inputSchema: { type: 'object', properties: { name: TEXT }, required: ['name'] },
    run: ({ name }) => `Hello, ${name}!`,
  }),
  defineTool({
    name: 'slow_compute',
    description: 'Takes as long as it is told to.',
    longRunning: true,
    inputSchema: {
      type: 'object',
      properties: { seconds: { type: 'number' }, label: TEXT },
      required: ['seconds'],
    },
    run: ({ seconds }, { signal }) => sleep(seconds * 1000, 'Computed.', { signal }),
  }),
  tool('failing_job', failOnPurpose, {
    longRunning: true,
    requiredCapabilities: { extensions: { 'io.modelcontextprotocol/tasks': {} } },
  }),
  tool('protocol_error_job', () => Promise.reject(new Error('A crash.')), { longRunning: true }),
]);

export default registry;
