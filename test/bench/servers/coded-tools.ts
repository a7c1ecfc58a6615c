import { setTimeout as sleep } from 'node:timers/promises';
import { Module } from '@nestjs/common';
import { Type } from 'class-transformer';
import { IsArray, IsInt, IsOptional, IsString, Min, ValidateNested } from 'class-validator';
import { Tool } from 'toolgate/tools';
import { quote } from './quotes.js';

class Query {
  @IsInt()
  id!: number;
}

class Line {
  @IsString()
  isbn!: string;

  @IsInt()
  @Min(1)
  count!: number;

  @IsOptional()
  @IsString()
  note?: string;
}

class Order extends Query {
  @IsArray()
  @ValidateNested({ each: true })
  @Type(() => Line)
  lines!: Line[];
}

class BenchTools {
  @Tool({ description: 'Prices an order', readOnly: true })
  quoteCoded(order: Order) {
    return quote(order);
  }

  @Tool({ description: 'Answers at once', readOnly: true })
  echo({ id }: Query) {
    return { answer: `echo-${id}` };
  }

  @Tool({ description: 'Answers after 50 ms', readOnly: true })
  wait(query: Query) {
    return sleep(50, this.echo(query));
  }
}

@Module({ providers: [BenchTools] })
export default class BenchModule {}
