#pragma once

void count_visit(int *visits);
int look_up(int index);
