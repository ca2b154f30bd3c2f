/* A program with Python in it, which runs the script that it is given. */
int Py_BytesMain(int count, char **arguments);

int main(int count, char **arguments)
{
    return Py_BytesMain(count, arguments) != 0;
}
