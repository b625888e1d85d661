// Models of the classes that libraries define.
#pragma once
