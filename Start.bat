@echo off
rem Open ltbias, installing it first if need be. With arguments, run that ltbias command.
setlocal
call "%~dp0packaging\find-python.bat"
if not errorlevel 1 %LTBIAS_PYTHON% "%~dp0packaging\bootstrap.py" start %*
set status=%errorlevel%
rem After a double click, keep the message on the screen.
if not "%status%"=="0" if "%~1"=="" pause
exit /b %status%
