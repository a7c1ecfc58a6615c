import { Autocomplete, Button, Group, Input, Stack, TextInput } from '@mantine/core';
import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './icon-button.js';

export type Pairs = [name: string, value: string][];

interface PairsInputProps {
  label: string;
  description?: string;
  /** What one pair's name is, such as "Header". */
  noun: string;
  example: [name: string, value: string];
  suggestions?: string[];
  secret?: boolean;
  value: Pairs;
  onChange: (pairs: Pairs) => void;
}

export function PairsInput({
  label,
  description,
  noun,
  example,
  suggestions,
  secret,
  value: pairs,
  onChange,
}: PairsInputProps): ReactNode {
  const names = pairs.map(([name]) => name.trim());
  const isRepeat = (index: number): boolean => names[index] !== '' && names.indexOf(names[index]!) < index;

  return (
    <Input.Wrapper label={label} description={description} labelElement="div" role="group" aria-label={label}>
      <Stack gap={6} mt={6} align="flex-start">
        {pairs.map(([name, value], index) => (
          <Group key={index} gap={6} wrap="nowrap" w="100%" className="mono-input">
            <Autocomplete
              aria-label={`${noun} name`}
              placeholder={example[0]}
              data={suggestions}
              error={isRepeat(index)}
              // Keeps the form from being sent, since only one of the two values would be saved.
              ref={(input) => input?.setCustomValidity(isRepeat(index) ? 'This name is given twice.' : '')}
              limit={20}
              value={name}
              onChange={(typed) => onChange(pairs.with(index, [typed, value]))}
              flex={2}
            />
            <TextInput
              aria-label={`${noun} value`}
              placeholder={example[1]}
              type={secret ? 'password' : 'text'}
              autoComplete={secret ? 'new-password' : 'off'}
              value={value}
              onChange={({ currentTarget }) => onChange(pairs.with(index, [name, currentTarget.value]))}
              flex={3}
            />
            <IconButton
              label={`Remove ${name || 'this line'}`}
              icon={X}
              onClick={() => onChange(pairs.toSpliced(index, 1))}
            />
          </Group>
        ))}
        <Button
          variant="default"
          size="xs"
          leftSection={<Plus size={14} />}
          onClick={() => onChange([...pairs, ['', '']])}
        >
          Add {noun.toLowerCase()}
        </Button>
      </Stack>
    </Input.Wrapper>
  );
}

export function objectOrNull(pairs: Pairs): Record<string, string> | null {
  const filled = pairs.filter(([name, value]) => name.trim() || value);
  return filled.length > 0 ? Object.fromEntries(filled.map(([name, value]) => [name.trim(), value])) : null;
}
