import { defineTool } from 'toolgate/tools';

const requiredCapabilities = { elicitation: { url: {} }, extensions: { 'com.example/maps': {} } };
const link = { type: 'resource_link', uri: 'https://example.com/a.pdf', name: 'a.pdf' };

export default [
  defineTool({ name: 'cite', description: 'Gives a link', run: () => link }),
  defineTool({
    name: 'map',
    description: 'Needs much of a client',
    requiredCapabilities,
    run: () => 'Shown.',
  }),
  defineTool({
    name: 'count',
    description: 'Is slow',
    longRunning: true,
    run: () => ({ n: 2n ** 63n - 1n }),
  }),
  defineTool({
    name: 'crash',
    description: 'Has a bug',
    longRunning: true,
    run: () => JSON.parse('hunter2'),
  }),
];
