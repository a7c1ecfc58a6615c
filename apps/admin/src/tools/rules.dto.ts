import { Clearable, Expression, TextMap, WholeNumber } from '../http/fields.js';

const DAY_MS = 86_400_000;

/** The rules that an upstream and a tool both have. */
export class SharedRulesBody {
  @Clearable()
  @WholeNumber(1, DAY_MS)
  timeoutMs?: number | null;

  @Clearable()
  @TextMap()
  inject?: Record<string, string> | null;

  @Clearable()
  @TextMap()
  injectHeaders?: Record<string, string> | null;

  @Clearable()
  @Expression()
  successWhen?: string | null;

  @Clearable()
  @Expression()
  trim?: string | null;

  @Clearable()
  @WholeNumber(1000, 16 * 1024 * 1024)
  maxResultBytes?: number | null;
}
