/** The fixtures that ask their client, or log to it. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { DefinedTool, Elicitation, ToolContext } from 'toolgate/tools';
import { TEXT, tool } from './fixture.js';

type Fields = Extract<Elicitation, { requestedSchema: object }>['requestedSchema']['properties'];

const FLAG = { type: 'boolean' } as const;

const asking = (name: string, run: DefinedTool['run'], options: Partial<DefinedTool> = {}) =>
  tool(name, run, { asks: true, ...options });
const taking = (name: string) => ({ inputSchema: { type: 'object', properties: { [name]: TEXT } } });

const form = (message: string, properties: Fields): Elicitation => ({
  message,
  requestedSchema: { type: 'object', properties, required: Object.keys(properties) },
});

async function askName({ elicit }: ToolContext) {
  const { content } = await elicit(form('Who are you?', { name: TEXT }), { name: 'user_name' });
  return content?.name ?? 'stranger';
}

async function askModel({ sample }: ToolContext, text: string) {
  const { content } = await sample({
    messages: [{ role: 'user', content: { type: 'text', text } }],
    maxTokens: 100,
  });
  return content;
}

const confirm: DefinedTool['run'] = (_args, { elicit }) => elicit(form('Go on?', { ok: FLAG }));

const logThrice: DefinedTool['run'] = async (_args, { log }) => {
  for (const step of ['Started.', 'Halfway.', 'Done.']) {
    log('info', step);
    await sleep(50);
  }
};

const titled = (...values: string[]) => values.map((value) => ({ const: value, title: value.toUpperCase() }));
const OPTIONS = ['option1', 'option2', 'option3'];

export const ASKING_TOOLS = [
  tool('test_tool_with_logging', logThrice),
  tool('test_logging_tool', logThrice),

  asking('test_sampling', ({ prompt }, context) => askModel(context, prompt), taking('prompt')),
  asking(
    'test_elicitation',
    ({ message }, { elicit }) => elicit(form(message, { username: TEXT, email: TEXT })),
    taking('message'),
  ),
  asking('test_elicitation_sep1034_defaults', (_args, { elicit }) =>
    elicit(
      form('Check these.', {
        name: { ...TEXT, default: 'John Doe' },
        age: { type: 'integer', default: 30 },
        score: { type: 'number', default: 95.5 },
        status: { ...TEXT, enum: ['active', 'inactive', 'pending'], default: 'active' },
        verified: { ...FLAG, default: true },
      }),
    ),
  ),
  asking('test_elicitation_sep1330_enums', (_args, { elicit }) =>
    elicit(
      form('Choose.', {
        untitledSingle: { ...TEXT, enum: OPTIONS },
        titledSingle: { ...TEXT, oneOf: titled('value1', 'value2', 'value3') },
        legacyEnum: { ...TEXT, enum: ['opt1', 'opt2', 'opt3'], enumNames: ['One', 'Two', 'Three'] },
        untitledMulti: { type: 'array', items: { ...TEXT, enum: OPTIONS } },
        titledMulti: { type: 'array', items: { anyOf: titled('value1', 'value2', 'value3') } },
      }),
    ),
  ),

  asking('test_streaming_elicitation', confirm),
  asking('test_input_required_result_elicitation', (_args, context) => askName(context)),
  asking('test_input_required_result_sampling', (_args, context) => askModel(context, 'Name a city.')),
  asking('test_input_required_result_list_roots', (_args, { listRoots }) => listRoots()),
  asking('test_input_required_result_tampered_state', confirm),
  asking('test_input_required_result_request_state', async (args, context) => ({
    'state-ok': await confirm(args, context),
  })),
  asking('test_input_required_result_multiple_inputs', (_args, context) =>
    Promise.all([askName(context), askModel(context, 'Greet me.'), context.listRoots()]),
  ),
  asking('test_input_required_result_multi_round', async (_args, context) => [
    await askName(context),
    await context.elicit(form('Which colour?', { color: TEXT })),
  ]),
  asking('test_input_required_result_capabilities', (_args, context) =>
    context.canAsk('elicitation.form') ? askName(context) : askModel(context, 'Guess my name.'),
  ),

  asking('confirm_delete', (_args, { elicit }) => elicit(form('Delete it?', { confirm: FLAG })), {
    readOnly: false,
    longRunning: true,
    ...taking('filename'),
  }),
  asking(
    'multi_input',
    (_args, context) => Promise.all([askName(context), context.elicit(form('Sure?', { confirm: FLAG }))]),
    { longRunning: true },
  ),
  asking(
    'test_tool_with_task',
    async (_args, context) => {
      const name = await askName(context);
      await context.detach();
      return `Hello, ${String(name)}!`;
    },
    { readOnly: false, requiredCapabilities: { extensions: { 'io.modelcontextprotocol/tasks': {} } } },
  ),
];
