import { expect, it, onTestFinished, vi } from 'vitest';
import { Runtime } from './runtime.js';
import { Settings } from './settings.js';

it('warns of an OpenTelemetry variable that the SDK ignores', async () => {
  vi.stubEnv('OTEL_TRACES_EXPORTER', 'otlp');
  vi.stubEnv('OTEL_TRACES_SAMPLER', 'sometimes');
  onTestFinished(() => void vi.unstubAllEnvs());
  const runtime = new Runtime(Settings.read({ TOOLGATE_LOG_LEVEL: 'silent' }), 'test');
  const warn = vi.spyOn(runtime.log, 'warn');

  await runtime.tracing('edge');
  await runtime.stop();

  expect(warn).toHaveBeenCalledWith(expect.stringContaining('OTEL_TRACES_SAMPLER'));
});
