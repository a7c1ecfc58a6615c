import { TextInput, type TextInputProps } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { toLocalInput } from './wording.js';

/** What is new cannot have expired already. What exists can, which suspends it. */
export function ExpiryInput({ isNew, ...props }: TextInputProps & { isNew: boolean }): ReactNode {
  const [now] = useState(() => toLocalInput(new Date().toISOString()));
  return (
    <TextInput
      label="Expires"
      description="Leave it empty for never."
      type="datetime-local"
      min={isNew ? now : undefined}
      {...props}
    />
  );
}
